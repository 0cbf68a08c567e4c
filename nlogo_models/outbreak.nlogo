; An infection spreads along the links of a town's contacts.

turtles-own [ state days-ill ]

to setup
  clear-all
  set-default-shape turtles "circle"
  create-turtles population [
    setxy 0.95 * random-xcor 0.95 * random-ycor
    set size 1.1
    become "susceptible"
  ]
  ask turtles [
    create-links-with min-n-of contacts other turtles [ distance myself ] [ set color gray - 2 ]
  ]
  ask n-of (population * vaccinated / 100) turtles [ become "immune" ]
  ask up-to-n-of 3 turtles with [ state = "susceptible" ] [ become "ill" ]
  reset-ticks
end

to go
  let patients turtles with [ state = "ill" ]
  if not any? patients [ stop ]
  ask patients [
    infect-contacts
    set days-ill days-ill + 1
    if days-ill >= duration [ become "immune" ]
  ]
  if immunity-fades? [
    ask turtles with [ state = "immune" and random 100 = 0 ] [ become "susceptible" ]
  ]
  tick
end

to infect-contacts
  ask link-neighbors with [ state = "susceptible" ] [
    if random-float 100 < infectiousness [ become "ill" ]
  ]
end

to become [ new-state ]
  set state new-state
  set days-ill 0
  set color (ifelse-value state = "ill" [ red ] state = "immune" [ gray + 1 ] [ sky ])
end

to-report share [ some-state ]
  report 100 * count turtles with [ state = some-state ] / count turtles
end
@#$#@#$#@
GRAPHICS-WINDOW
245
10
704
470
-1
-1
11.0
1
10
1
1
1
0
0
0
1
-20
20
-20
20
1
1
1
ticks
30.0

BUTTON
10
10
80
45
NIL
setup
NIL
1
T
OBSERVER
NIL
NIL
NIL
NIL
1

BUTTON
85
10
155
45
NIL
go
T
1
T
OBSERVER
NIL
NIL
NIL
NIL
0

BUTTON
160
10
230
45
go once
go
NIL
1
T
OBSERVER
NIL
NIL
NIL
NIL
0

SLIDER
10
55
230
88
population
population
20
1000
300.0
10
1
NIL
HORIZONTAL

SLIDER
10
93
230
126
contacts
contacts
1
10
4.0
1
1
NIL
HORIZONTAL

SLIDER
10
131
230
164
infectiousness
infectiousness
0
30
6.0
0.5
1
%
HORIZONTAL

SLIDER
10
169
230
202
duration
duration
1
40
14.0
1
1
days
HORIZONTAL

SLIDER
10
207
230
240
vaccinated
vaccinated
0
100
10.0
1
1
%
HORIZONTAL

SWITCH
10
245
230
278
immunity-fades?
immunity-fades?
0
1
-1000

MONITOR
10
285
117
330
ill (%)
share \"ill\"
1
1
11

MONITOR
123
285
230
330
immune (%)
share \"immune\"
1
1
11

PLOT
10
337
230
517
The town
days
%
0.0
10.0
0.0
10.0
true
true
"" ""
PENS
"susceptible" 1.0 0 -13791810 true "" "plot share \"susceptible\""
"ill" 1.0 0 -2674135 true "" "plot share \"ill\""
"immune" 1.0 0 -7500403 true "" "plot share \"immune\""

@#$#@#$#@
## WHAT IS IT?

An infection in a town where everybody is in contact with a few near neighbours. Each day, each patient may infect each susceptible contact. After a fixed number of days a patient is immune.

## THINGS TO TRY

Find the share of vaccinated people at which an outbreak dies out. With IMMUNITY-FADES? on, see whether it comes back in waves.
@#$#@#$#@
default
true
0
Polygon -7500403 true true 150 20 50 260 150 215 250 260

circle
false
0
Circle -7500403 true true 15 15 270

person
false
0
Circle -7500403 true true 112 10 76
Polygon -7500403 true true 105 95 195 95 225 190 198 198 182 150 190 290 158 290 150 215 142 290 110 290 118 150 102 198 75 190
@#$#@#$#@
NetLogo 6.4.0
@#$#@#$#@
@#$#@#$#@
@#$#@#$#@
<experiments>
  <experiment name="vaccination" repetitions="10" runMetricsEveryStep="false">
    <setup>setup</setup>
    <go>go</go>
    <timeLimit steps="200"/>
    <metric>ticks</metric>
    <metric>share "ill"</metric>
    <steppedValueSet variable="vaccinated" first="0" step="20" last="80"/>
  </experiment>
</experiments>
@#$#@#$#@
@#$#@#$#@
default
0.0
-0.2 0 0.0 1.0
0.0 1 1.0 0.0
0.2 0 0.0 1.0
link direction
true
0
Line -7500403 true 150 150 100 190
Line -7500403 true 150 150 200 190
@#$#@#$#@
0
@#$#@#$#@
