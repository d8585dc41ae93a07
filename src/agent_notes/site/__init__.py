"""This package publishes the notes as static web pages."""
