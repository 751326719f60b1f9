"""Where pictures go: stills and the window."""
