"""Links with letters, judged under what the text has said before them."""
