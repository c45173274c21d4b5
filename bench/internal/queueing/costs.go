package queueing

import (
	"context"
	"math"
	"strconv"

	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"
)

// Costs are all that the services did in a run, for each player: a join, a search, a match, the way back and the waits between.
type Costs struct {
	RedisCommands float64 `json:"redis_commands_per_player"` // with those inside scripts
	RedisCPU      float64 `json:"redis_cpu_ms_per_player"`
	Transactions  float64 `json:"store_transactions_per_player"` // a lone statement is one
}

func costsOf(ctx context.Context, redisAddr, database string, players int) (Costs, error) {
	client := redis.NewClient(&redis.Options{Addr: redisAddr})
	defer client.Close()
	info, err := client.InfoMap(ctx, "all").Result()
	if err != nil {
		return Costs{}, err
	}
	figure := func(section, name string) float64 {
		value, _ := strconv.ParseFloat(info[section][name], 64) // or it shows as 0
		return value
	}
	transactions, err := transactionsOf(ctx, database)
	each := func(total float64) float64 { return math.Round(total/float64(players)*10) / 10 }
	return Costs{
		RedisCommands: each(figure("Stats", "total_commands_processed")),
		RedisCPU:      each(1e3 * (figure("CPU", "used_cpu_sys") + figure("CPU", "used_cpu_user"))),
		Transactions:  each(float64(transactions)),
	}, err
}

func transactionsOf(ctx context.Context, database string) (count int64, err error) {
	if database == "" {
		return 0, nil
	}
	conn, err := pgx.Connect(ctx, database)
	if err != nil {
		return 0, err
	}
	defer conn.Close(ctx)
	err = conn.QueryRow(ctx, "SELECT xact_commit + xact_rollback FROM pg_stat_database WHERE datname = current_database()").Scan(&count)
	return count, err
}
