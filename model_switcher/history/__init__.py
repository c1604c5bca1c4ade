"""What past conversations say about routing: learn, classifier and tune."""
