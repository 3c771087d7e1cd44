"""`models/learn`: a booth's recordings in, and networks that play better there out."""
