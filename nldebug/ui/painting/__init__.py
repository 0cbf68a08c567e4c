"""Pictures into images. Nothing here touches Tk, so it can run on any thread."""
