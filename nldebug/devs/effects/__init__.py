"""Finding out whether an expression changes the model, by its effect, and undoing the change.

While an expression is evaluated, the model's functions that it reaches run as instrumented copies.
These report each object just before it could change. Only those objects are saved and compared.
"""
