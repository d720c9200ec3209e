"""TableGen records with their classes applied, without running tblgen."""
