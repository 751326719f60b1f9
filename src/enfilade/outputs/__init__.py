"""Where pictures go: stills, films, web pages and the window."""
