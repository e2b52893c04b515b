"""What the text has said so far: facts with a source and a scope, and the idioms of the field."""
