import os

# Before the package is imported, so that no test reads or writes the user's own schedules.
os.environ["SEMILINK_CACHE"] = "off"
