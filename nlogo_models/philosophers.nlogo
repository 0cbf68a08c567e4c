breed [ philosophers philosopher ]
breed [ chopsticks chopstick ]
globals [ time queue ]
philosophers-own [ status until left-stick right-stick eating meditating waiting ]
chopsticks-own [ holder clean-at ]

to setup
  clear-all
  set queue []
  create-ordered-philosophers 5 [
    set shape "person"
    set size 3
    forward 8
    become "meditating" green
  ]
  create-ordered-chopsticks 5 [
    left 36
    forward 4
    set size 2
    set color white
    set holder nobody
  ]
  ask philosophers [
    set left-stick chopstick (5 + who)
    set right-stick chopstick (5 + (who + 1) mod 5)
  ]
  reset-ticks
end

; A tick is one unit of time. Within it, events happen at their exact times.
to go
  if deadlocked? [ stop ]
  while [ next-event <= ticks + 1 ] [
    pass-time-until next-event
    foreach sort philosophers with [ status != "waiting" and until <= time ] [ one -> ask one [ move-on ] ]
    hand-out
  ]
  pass-time-until ticks + 1
  tick
end

to-report next-event
  report min (sentence
    (ticks + 2)
    [ until ] of philosophers with [ status != "waiting" ]
    [ clean-at ] of chopsticks with [ clean-at > time ])
end

to pass-time-until [ later ]
  ask philosophers [
    if status = "eating" [ set eating eating + later - time ]
    if status = "meditating" [ set meditating meditating + later - time ]
    if status = "waiting" [ set waiting waiting + later - time ]
  ]
  set time later
end

to move-on
  ifelse status = "eating" [
    ask (turtle-set left-stick right-stick) [
      set holder nobody
      set color white
      set clean-at time + cleaning-time
    ]
    become "meditating" green
  ] [
    set status "waiting"
    set color red
    set queue lput self queue
  ]
end

to become [ new-status shade ]
  set status new-status
  set color shade
  set until time + 1 + random 10
end

to hand-out
  if strategy = 0 [
    foreach queue [ one -> ask one [ if can-have? left-stick [ take left-stick ] ] ]
  ]
  foreach queue [ one ->
    ask one [
      if can-have? left-stick and can-have? right-stick [
        take left-stick
        take right-stick
        set queue remove self queue
        become "eating" yellow
      ]
    ]
  ]
end

to-report can-have? [ stick ]
  report [ holder = myself or (holder = nobody and clean-at <= time) ] of stick
end

to take [ stick ]
  ask stick [
    set holder myself
    set color gray
  ]
end

to-report deadlocked?
  report all? philosophers [ [ holder ] of left-stick = self ]
end

to-report number [ wanted ]
  report count philosophers with [ status = wanted ]
end

to-report percent [ wanted ]
  if time = 0 [ report 0 ]
  let column position wanted [ "eating" "meditating" "waiting" ]
  report 100 * mean [ item column (list eating meditating waiting) ] of philosophers / time
end
@#$#@#$#@
GRAPHICS-WINDOW
230
10
648
429
-1
-1
19.5
1
12
1
1
1
0
0
0
1
-10
10
-10
10
1
1
1
ticks
5.0

BUTTON
10
10
110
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
120
10
220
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
1

SLIDER
10
55
220
88
strategy
strategy
0
1
0.0
1
1
NIL
HORIZONTAL

SLIDER
10
100
220
133
cleaning-time
cleaning-time
0
3
1.0
0.5
1
NIL
HORIZONTAL

MONITOR
10
145
220
190
NIL
deadlocked?
2
1
11

PLOT
10
230
220
429
Philosophers
time
NIL
0.0
10.0
0.0
5.0
true
true
"" ""
PENS
"eating" 1.0 0 -4079321 true "" "plot number \"eating\""
"meditating" 1.0 0 -10899396 true "" "plot number \"meditating\""
"waiting" 1.0 0 -2674135 true "" "plot number \"waiting\""

@#$#@#$#@
## WHAT IS IT?

Five dining philosophers, after comparison C4 in Simulation News Europe. Meditating (green) and eating (yellow) last from 1 to 10 whole units of time. A used chopstick is cleaned before anyone can have it.

## HOW TO USE IT

With STRATEGY 0, a hungry philosopher (red) takes the left chopstick and waits for the right one, which ends in deadlock. With STRATEGY 1, they wait until both are free.

The DSDEVS twin, examples/philosophers.py, has the same observables: number, percent and deadlocked.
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
