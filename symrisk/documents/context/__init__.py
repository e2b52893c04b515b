"""What the names of a document stand for, and the problem that a link poses in that light."""
