"""`report.html`: a release at a glance, in one self-contained page."""
