package admin

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"outcry/api"
	"outcry/api/wire"
	"outcry/internal/auth"
)

type CreatedKey struct {
	auth.Key
	Secret string `json:"key" doc:"Shown only now."`
}

func createKey(c *api.Call, in *struct{ Body wire.KeyRequest }) (CreatedKey, error) {
	key, secret, err := c.Auth.Keys.Create(c, in.Body.Name, auth.Role(in.Body.Role))
	return CreatedKey{Key: key, Secret: secret}, err
}

func listKeys(c *api.Call, in *api.Paging) (wire.Page[auth.Key], error) {
	keys, err := c.Auth.Keys.List(c)
	if err != nil {
		return wire.Page[auth.Key]{}, err
	}
	return api.PaginateSorted(*in, keys, func(key auth.Key) string { return key.ID.String() }, strings.Compare)
}

func revokeKey(c *api.Call, in *api.ByID) (auth.Key, error) {
	return c.Auth.Keys.Revoke(c, in.ID.String())
}

const defaultTokenLife = time.Hour

func createToken(c *api.Call, in *struct{ Body wire.TokenRequest }) (wire.BidderToken, error) {
	token, expires, err := c.Auth.Signer.Mint(in.Body.BidderID, cmp.Or(in.Body.TTL.Duration(), defaultTokenLife))
	if err != nil {
		return wire.BidderToken{}, err
	}
	read := c.SecretRead("create-token")
	read.BidderID = &in.Body.BidderID
	err = c.Stored.LogSecretRead(c, read)
	return wire.BidderToken{Token: token, BidderID: in.Body.BidderID, ExpiresAt: expires}, err
}

func getJWKS(s *api.Server, c *gin.Context) error {
	return api.WriteJSON(c, http.StatusOK, s.Auth.Signer.JWKS())
}
