"""What the stages keep, and whether it is current. A cache: deleting it loses nothing but time."""
