; A market with a planted bug, for trying the debugger. The README hunts it down.

globals [ fees ]
breed [ traders trader ]
traders-own [ coins last-price ]

to setup
  clear-all
  set-default-shape traders "person"
  create-traders population [
    setxy random-xcor random-ycor
    set coins starting-coins
  ]
  take-census
  reset-ticks
end

to go
  ask traders [
    right random 60 - 30
    forward 1
    let seller one-of other traders-here
    if seller != nobody [ buy-from seller ]
  ]
  tick
  if ticks mod 100 = 0 [ take-census ]
end

to buy-from [ seller ]
  let price 1 + random 9
  if coins >= price [
    set coins coins - price - fee
    set fees fees + fee
    set last-price price
    ask seller [ set coins coins + price ]
  ]
end

; The market pays its fees back, and each trader is drawn with an area that shows its wealth.
to take-census
  ask traders [
    set size 0.6 + sqrt (coins / starting-coins)
    set color scale-color yellow coins (- starting-coins) (3 * starting-coins)
  ]
  repeat fees [ ask one-of traders [ set coins coins + 1 ] ]
  set fees 0
end
@#$#@#$#@
GRAPHICS-WINDOW
245
10
682
448
-1
-1
13.0
1
10
1
1
1
0
1
1
1
-16
16
-16
16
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
2
500
150.0
1
1
NIL
HORIZONTAL

SLIDER
10
93
230
126
starting-coins
starting-coins
1
200
50.0
1
1
NIL
HORIZONTAL

SLIDER
10
131
230
164
fee
fee
0
5
1.0
1
1
coins
HORIZONTAL

MONITOR
10
172
117
217
poorest
min [coins] of traders
0
1
11

MONITOR
123
172
230
217
richest
max [coins] of traders
0
1
11

PLOT
10
225
230
405
Wealth
ticks
coins
0.0
10.0
0.0
10.0
true
true
"" ""
PENS
"richest" 1.0 0 -955883 true "" "plot max [coins] of traders"
"median" 1.0 0 -7500403 true "" "plot median [coins] of traders"
"poorest" 1.0 0 -13345367 true "" "plot min [coins] of traders"

@#$#@#$#@
## WHAT IS IT?

Traders wander about and buy from whoever they meet, paying the market a fee each time. Nobody may go into debt.

The model has one bug, planted on purpose. It shows only now and then, as an error in the census, long after its cause.

## THINGS TO TRY

Find the first moment at which a trader has fewer than no coins:

    nldebug debug market.nlogo --seed 1
    break for traders if coins < 0
    continue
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
