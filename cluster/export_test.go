//go:build services

package cluster

import "github.com/redis/go-redis/v9"

func (r *Redis) Client() *redis.Client { return r.client }
