# The end-to-end tests, their servers, and independent readers of what landfall writes.
dependencies:
  - python=3.12
  - pytest
  - pytest-xdist
  - pytest-timeout
  - asyncssh
  - fastavro
  - openpyxl
  - psycopg
  - pyarrow
  - python-duckdb=1.5.1
  - pytz
  - minio-server
  - nodejs=22
  - nss_wrapper
  - openssh=10
  - postgresql=18
  - rclone=1.73
