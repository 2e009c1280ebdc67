"""Random specifications with users' slips in them, whose verdicts are held against brute force."""
