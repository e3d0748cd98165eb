# Outcry beside its own PostgreSQL container. There is no default password:
#
#   export POSTGRES_PASSWORD=$(openssl rand -hex 24) OUTCRY_API_KEY=$(openssl rand -hex 24)
#   docker compose -f docs/deploy/compose.yaml up
name: outcry

services:
  outcry:
    build: ../..
    environment:
      OUTCRY_DATABASE_URL: postgres://outcry:${POSTGRES_PASSWORD:?set it to letters and digits}@postgres/outcry
      OUTCRY_API_KEY: ${OUTCRY_API_KEY:?set it to 24 characters or more}
      OUTCRY_ADVERTISE: http://outcry:8080
    ports:
      - 127.0.0.1:8080:8080
    depends_on:
      postgres:
        condition: service_healthy
    stop_grace_period: 1m
    restart: unless-stopped

  postgres:
    image: postgres:18-bookworm
    command: [postgres, -c, shared_buffers=1GB, -c, max_wal_size=4GB, -c, jit=off]
    shm_size: 256m
    environment:
      POSTGRES_USER: outcry
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to letters and digits}
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, outcry]
      interval: 2s
      retries: 60
    stop_grace_period: 5m
    restart: unless-stopped

volumes:
  postgres:
