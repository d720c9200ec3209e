"""Steps that edit the chain of an option: its flag, the session's field, the stage's field and the copy between."""
