"""Steps that move, rename and delete the code and the records of passes."""
