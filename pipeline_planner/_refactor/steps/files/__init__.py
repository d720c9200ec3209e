"""Steps that keep other files in step with a moved one."""
