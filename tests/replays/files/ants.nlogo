globals [total stride]
turtles-own [load]
to setup
  clear-all
  set STRIDE 1
  create-turtles 5 [ set load random 10 ]
  reset-ticks
end
to go
  ask turtles [ rt random 90 fd 1 set load load + stride * random 3 set pcolor red ]
  ask one-of turtles [ hatch 1 [ create-link-with myself ] ]
  set total sum [load] of turtles
  tick
end
@#$#@#$#@
GRAPHICS-WINDOW
0
0
100
30
-1
-1
12.0
1
10
1
1
1
0
1
1
1
-5
5
-5
5
1
1
1
ticks
30.0

@#$#@#$#@
@#$#@#$#@
default
true
0
Polygon -7500403 true true 150 5 40 250 260 250
@#$#@#$#@
NetLogo 6.4.0
@#$#@#$#@
@#$#@#$#@
@#$#@#$#@
@#$#@#$#@
@#$#@#$#@
@#$#@#$#@
0
@#$#@#$#@
