"""The Debug Adapter Protocol, for editors. `server` is the way in."""
