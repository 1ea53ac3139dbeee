"""A network or a controller as a program that needs no kheplab."""
