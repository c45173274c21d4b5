# If go.mod replaces Umpire with a checkout, or it is private, run `go mod vendor` before you build.
FROM node:lts-slim AS page
WORKDIR /src
COPY package*.json ./
RUN npm install --no-audit --prefer-offline
COPY . .
RUN npm run build

FROM golang:1.26 AS build
WORKDIR /src
COPY . .
COPY --from=page /src/dist/page dist/page
RUN CGO_ENABLED=0 go build -trimpath -o server.bin . && mkdir -p empty.dir

FROM alpine:3
COPY --from=build /src/server.bin /game
# If the game has a store in data/game.db, mount a volume here.
COPY --from=build --chown=nobody /src/empty.dir /data
USER nobody
# A host may set another. `docker run IMAGE -h` lists the other settings.
ENV PORT=8080
EXPOSE 8080
# In this form the game itself gets SIGTERM, and lets its matches finish.
ENTRYPOINT ["/game"]
