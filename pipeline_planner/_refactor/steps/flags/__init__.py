"""Steps that rename and delete flags."""
