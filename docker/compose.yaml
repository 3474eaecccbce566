# DATA=/path/to/data docker compose --file docker/compose.yaml up --build
name: reprise

services:
  server:
    image: reprise
    build: {context: .., dockerfile: docker/Dockerfile}
    volumes:
      - store:/store
      - ${DATA:-../examples}:/data:ro
    restart: unless-stopped
    # The server gives its jobs 60 s to store a snapshot.
    stop_grace_period: 70s

  dashboard:
    image: reprise
    pull_policy: never
    command: [ui]
    environment:
      REPRISE_SERVER: unix:/store/run/server.sock
    volumes:
      - store:/store
    # The dashboard listens on loopback alone, so that must be the host's.
    network_mode: host
    init: true
    restart: unless-stopped
    depends_on:
      server: {condition: service_healthy}

volumes:
  store:
