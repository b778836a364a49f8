- id: reqlens-check
  name: reqlens check
  description: Fails on stale, disputed and dangling links, duplicate ids and broken markers.
  entry: reqlens check
  language: python
  pass_filenames: false
  always_run: true
