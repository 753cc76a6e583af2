"""What Kept does about one event, a file for each job."""
