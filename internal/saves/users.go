package saves

import (
	"context"
	"errors"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/storage"
)

// Lookup returns what the store knows of a user who is joining.
func (k *Keeper) Lookup(ctx context.Context, user string) (found storage.User, why *host.CloseError) {
	err := k.callForJoin(ctx, func(ctx context.Context) (err error) {
		found, err = k.Store.Lookup(ctx, user)
		return err
	})
	return found, k.refusal(err)
}

// Adopt is storage.Store.Adopt, once the holders of both users' saves have let go as they would for a join.
// If there are any, it first calls unseat, and gives up with its error.
func (k *Keeper) Adopt(ctx context.Context, guest, account string, unseat func() error) error {
	var done bool
	adopt := func(ctx context.Context, replace []storage.Fence, takeover bool) (err error) {
		done, err = k.Store.Adopt(ctx, storage.Adoption{Guest: guest, Account: account, Replace: replace, Takeover: takeover})
		return err
	}
	err := k.callForJoin(ctx, func(ctx context.Context) error { return adopt(ctx, nil, false) })
	why := k.refusal(err)
	if _, held := errors.AsType[*storage.HeldError](err); held {
		if err := unseat(); err != nil {
			return err
		}
		why = k.outwait(ctx, adopt)
	}
	if why != nil {
		return why
	}
	if done {
		k.Boards.Forget()
		k.Log.Info("a guest signed in, and their progress went with them", "guest", guest, "user", account)
	}
	return nil
}
