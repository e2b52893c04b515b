"""Reading what was meant, where the plain rules would give a verdict on another claim than the user's."""
