"""The release folder: writing, reading, checking, comparing and uploading it."""
