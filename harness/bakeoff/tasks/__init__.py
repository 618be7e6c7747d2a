"""The tasks: for each, its parameters, inputs and judge."""
