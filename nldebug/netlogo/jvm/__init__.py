"""Real NetLogo, in this process, through pynetlogo and JPype."""
