"""ESimL files: XML for the structure and JavaScript for the behaviour, on the DEVS kernel."""
