breed [ particles particle ]
globals [ collisions ]
particles-own [ vx vy radius frames-left selected? ]

to setup
  clear-all
  set-default-shape particles "circle"
  reset-ticks
end

; A tick is one frame: a thirtieth of a second.
to go
  if mouse-down? [ ask particles with [ distancexy mouse-xcor mouse-ycor <= radius ] [ select ] ]
  ask particles [ move ]
  foreach sort particles [ one -> ask one [ collide ] ]
  if (ticks + 1) mod 30 = 0 [ create-particles 1 [ appear ] ]
  tick
end

to appear
  set radius 0.5 + random-float 1.5
  set size 2 * radius
  setxy (random-float (2 * reach) - reach) (random-float (2 * reach) - reach)
  set vx random-float 20 - 10
  set vy random-float 20 - 10
  set frames-left 1 + floor (30 * random-exponential mean-lifetime)
  set color red
  set selected? false
end

; How far from the middle a particle's centre is when it touches a wall.
to-report reach
  report world-width / 2 - radius
end

to move
  set frames-left frames-left - 1
  if frames-left = 0 [ die ]
  if abs xcor >= reach and xcor * vx > 0 [ set vx (- vx) ]
  if abs ycor >= reach and ycor * vy > 0 [ set vy (- vy) ]
  setxy (xcor + vx / 30) (ycor + vy / 30)
end

to collide
  foreach sort particles with [ who > [ who ] of myself and distance myself < radius + [ radius ] of myself ] [ partner ->
    let its-vx [ vx ] of partner
    let its-vy [ vy ] of partner
    if ([ xcor ] of partner - xcor) * (its-vx - vx) + ([ ycor ] of partner - ycor) * (its-vy - vy) < 0 [
      ask partner [ take-velocity [ vx ] of myself [ vy ] of myself ]
      take-velocity its-vx its-vy
      set collisions collisions + 1
    ]
  ]
end

to take-velocity [ new-vx new-vy ]
  if not selected? [
    set vx new-vx
    set vy new-vy
  ]
end

to select
  take-velocity 0 0
  set selected? true
  set color orange
end

to delete-selected
  ask particles with [ selected? ] [ die ]
end

to-report time
  report ticks / 30
end

to-report population
  report count particles
end

to-report mean-speed
  if not any? particles [ report 0 ]
  report mean [ sqrt (vx * vx + vy * vy) ] of particles
end
@#$#@#$#@
GRAPHICS-WINDOW
230
10
648
429
-1
-1
10.0
1
12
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

BUTTON
10
55
220
90
NIL
delete-selected
NIL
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
100
220
133
mean-lifetime
mean-lifetime
1
60
20.0
1
1
NIL
HORIZONTAL

MONITOR
10
145
220
190
NIL
collisions
2
1
11

PLOT
10
230
220
429
Particles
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
"population" 1.0 0 -2674135 true "" "plotxy time population"
"mean speed" 1.0 0 -13345367 true "" "plotxy time mean-speed"

@#$#@#$#@
## WHAT IS IT?

The particle system of Van Mierlo et al. A particle appears every second (30 ticks), bounces off the walls, swaps velocities with those that it meets, and vanishes at a random time.

## HOW TO USE IT

Press SETUP, then GO. Click a particle to select it: it turns orange and stops. DELETE-SELECTED removes the selected ones.

The DSDEVS twin, examples/particles.py, has the same observables: population, collisions and mean speed.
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
