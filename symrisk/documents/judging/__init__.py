"""The status of each link: proved, assumed, flagged, or left open with a reason."""
