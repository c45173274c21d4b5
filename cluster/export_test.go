//go:build services

package cluster

import "github.com/redis/go-redis/v9"

type Store = store

func (r *Redis) Store() *Store { return r.store }

func (r *store) Client() *redis.Client { return r.client }
