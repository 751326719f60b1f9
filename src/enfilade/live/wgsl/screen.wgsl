// #import post/full_screen
