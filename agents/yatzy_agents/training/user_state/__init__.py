"""Finds, saves and puts back the state that a user's code keeps."""
