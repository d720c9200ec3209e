"""Components, passes, targets, includes and symbols of one source, each read when first asked for."""
