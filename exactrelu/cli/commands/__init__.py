"""One module for each command, holding a function of the module's name.

The function's docstring is its help. It imports the library inside its body, so that starting
the program costs only what the chosen command needs.
"""
