import os

# Set before anything is imported, so that no test reads or makes the user's own key.
os.environ["WHITEOUT_KEY"] = "a key for the tests"
