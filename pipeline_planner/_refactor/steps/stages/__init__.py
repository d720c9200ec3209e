"""Steps that make a new stage out of an old one."""
