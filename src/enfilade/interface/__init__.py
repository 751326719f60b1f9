"""The user interface that the window and the web page share, declared once as plain data.

`actions` is the table of what each key and gesture does, written as expressions over the variables
of `state`. `keymap` compiles it, for one situation, into bindings and the help that describes them.
`gestures` recognises drags and pinches, `controller` interprets a keymap, and `navigation` joins it
to the camera; those three are translated for the page. `arranging` moves things in 2D, and
`minimap` lays out a museum's plan.

A *host*, the window or the page, only names its events, carries out commands and draws the result.
"""
