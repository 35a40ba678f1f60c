"""Local OCR as a child process."""
