# First run: docs/server.md, "With Docker".
services:
  database:
    image: timescale/timescaledb:2.19.3-pg17
    environment:
      POSTGRES_USER: sensorsift
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?Put DATABASE_PASSWORD=... in a file named .env}
      TIMESCALEDB_TELEMETRY: "off"
    healthcheck:
      # Over TCP, since the first start runs a passing server that answers on its socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, sensorsift]
      interval: 5s
      retries: 30
    volumes: [database:/var/lib/postgresql/data]
    restart: unless-stopped

  dashboard:
    build: .
    environment:
      SENSORSIFT_DB: postgresql://sensorsift@database/sensorsift
      PGPASSWORD: ${DATABASE_PASSWORD}
      SENSORSIFT_PUBLIC_URL: ${PUBLIC_URL:-}
    ports: ["${LISTEN:-127.0.0.1}:8050:8050"]
    volumes: [dashboard:/data]
    depends_on:
      database: { condition: service_healthy }
    restart: unless-stopped

volumes:
  database:
  dashboard:
