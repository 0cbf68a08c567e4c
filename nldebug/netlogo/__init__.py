"""NetLogo models: their files, the two engines that run them, and the debugger's target."""
