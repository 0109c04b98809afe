# docs/deployment.md has the steps. OWNER is the uid and gid that own the three folders.
services:
  scanward:
    build:
      context: .
      dockerfile: Containerfile
    user: "${OWNER:-1000:1000}"
    init: true
    restart: unless-stopped
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    environment:
      TZ: "${TZ:-UTC}"
    # It speaks plain HTTP, so other devices reach it through a proxy with TLS.
    ports: ["127.0.0.1:8642:8642"]
    volumes:
      - ${SCANS:-~/Scans}/inbox:/inbox
      - ${SCANS:-~/Scans}/archive:/archive
      - ${SCANS:-~/Scans}/state:/state
      - ./container/config.toml:/config/config.toml:ro
