; The model that `nldebug doctor` tries each NetLogo on.

to setup
  create-turtles 1
  reset-ticks
end

to go
  ask turtles [ forward 1 ]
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
NetLogo 6.2.0
@#$#@#$#@
@#$#@#$#@
@#$#@#$#@
@#$#@#$#@
@#$#@#$#@
@#$#@#$#@
0
@#$#@#$#@
