package config

import (
	"cmp"
	"maps"
	"net"
	"net/url"
	"slices"
	"strings"

	"kfeed/internal/credentials"
)

// A loginModule says which settings a JAAS module's options stand for.
type loginModule struct {
	serves  mechanisms
	options map[string]Name // in lower case; an empty Name is an option that needs no action
}

var loginModules = map[string]loginModule{
	"PlainLoginModule": {mechanisms{credentials.Plain}, passwordOptions},
	"ScramLoginModule": {mechanisms{credentials.ScramSHA256, credentials.ScramSHA512}, passwordOptions},
	"OAuthBearerLoginModule": {mechanisms{credentials.OAuthBearer}, map[string]Name{
		"clientid": oauthClientID, "clientsecret": oauthSecret, "scope": oauthScope,
		"oauth.client.id": oauthClientID, "oauth.client.secret": oauthSecret, "oauth.scope": oauthScope,
		"oauth.token.endpoint.uri": tokenURL, "oauth.access.token.location": tokenFile,
	}},
	"Krb5LoginModule": {mechanisms{credentials.GSSAPI}, map[string]Name{
		"keytab": kerberosKeytab, "principal": kerberosPrincipal, "ticketcache": kerberosCache, "servicename": kerberosService,
		"usekeytab": "", "useticketcache": "", "storekey": "", "renewtgt": "", "renewticket": "", "donotprompt": "",
		"refreshkrb5config": "", "isinitiator": "", "client": "", "debug": "",
	}},
	"IAMLoginModule": {mechanisms{credentials.AWSMSKIAM}, map[string]Name{
		"awsprofilename": awsProfile, "awsrolearn": awsRole, "awsrolesessionname": awsSession, "awsstsregion": awsRegion,
		"awsdebugcreds": "", "awsmaxretries": "", "awsmaxbackofftimems": "",
	}},
}

var passwordOptions = map[string]Name{"username": username, "password": password, "tokenauth": delegationToken, "servicename": ""}

// applyLogin turns the JAAS options into settings, at the rank of their entry.
func (ld *loader) applyLogin() {
	module, given := loginModules[ld.login.module]
	mechanism := ld.Security.SASL.Mechanism
	switch {
	case !given || mechanism == credentials.NoSASL:
		return
	case slices.Contains(module.serves, mechanism):
	case !ld.outranks(Mechanism, jaasConfig):
		ld.refuse(usage("%s, but %s names %s", ld.Describe(Mechanism), ld.place(jaasConfig), ld.login.module).
			WithHint("set %s to %s", Mechanism, module.serves[0]))
		ld.unparsed[jaasConfig] = true
		return
	case !slices.Contains(withPassword, mechanism) || !slices.Contains(withPassword, module.serves[0]):
		ld.warnNoEffect(jaasConfig, Mechanism)
		return
	}

	origin := ld.origins[jaasConfig]
	l := layer{source: origin.Source, dir: ld.loginDir}
	var extensions []string
	for i, option := range ld.login.options {
		key, text := strings.ToLower(option.name), option.value.Reveal()
		name, known := module.options[key]
		if mechanism == credentials.OAuthBearer {
			if extension, ok := strings.CutPrefix(option.name, "extension_"); ok {
				extensions = append(extensions, extension+"="+text)
				continue
			}
			if s, _ := ld.table.lookup(string(oauthPrefix) + strings.TrimPrefix(key, "oauth.")); s != nil && s.mirror {
				name, known = s.name, true
			}
		}
		switch {
		case !known:
			ld.warnOfOption(i, key, module)
		case name != "" && (name != kerberosKeytab || !ld.login.says("useKeyTab", "false")):
			l.entries = append(l.entries, entry{string(name), text, origin.Place})
		}
	}
	if len(extensions) > 0 {
		l.entries = append(l.entries, entry{string(oauthExtensions), strings.Join(extensions, ","), origin.Place})
	}
	ld.apply(l)
}

func (l login) says(name, text string) bool {
	return slices.ContainsFunc(l.options, func(o loginOption) bool {
		return strings.EqualFold(o.name, name) && strings.EqualFold(o.value.Reveal(), text)
	})
}

// warnOfOption gives the option's number: its name may be the tail of a badly quoted secret.
func (ld *loader) warnOfOption(index int, key string, module loginModule) {
	p := usage("option %d of %s has no effect in kfeed", index+1, ld.login.module).At(ld.place(jaasConfig)).WithHint("remove it")
	ld.warn(suggesting(p, key, slices.Sorted(maps.Keys(module.options))))
}

// checkLogin sees that the mechanism has what it needs, but for a password that can be asked for.
func (ld *loader) checkLogin() {
	ld.checkUnused(func(s *setting) bool {
		return s.serves != nil && !slices.Contains(s.serves, ld.Security.SASL.Mechanism)
	}, ld.whyNotServed(), "choose its mechanism with --sasl, or remove it")
	switch sasl := &ld.Security.SASL; {
	case sasl.Mechanism == credentials.OAuthBearer:
		ld.checkOAuth(&sasl.OAuth)
	case slices.Contains(withPassword, sasl.Mechanism):
		if sasl.Username == "" {
			ld.refuse(usage("%s, which needs a user name", ld.Describe(Mechanism)).WithHint("give --username, or %s", jaasConfig))
		}
		ld.readPassword()
	}
}

func (ld *loader) whyNotServed() string {
	if ld.Security.SASL.Mechanism == credentials.NoSASL {
		return ld.Describe(SecurityProtocol)
	}
	return ld.Describe(Mechanism)
}

func (ld *loader) readPassword() {
	sasl := &ld.Security.SASL
	if ld.chooseFileOrText(passwordFile, &ld.passwordFile, password, &sasl.Password); ld.passwordFile.Path == "" {
		return
	}
	text, p := readText(ld.passwordFile.Path, maxPasswordFile)
	text = strings.TrimRight(text, "\n")
	switch {
	case p != nil:
		ld.refuse(p.At(ld.passwordFile.Place))
	case text == "" || strings.Contains(text, "\n"):
		ld.refuse(usage("%s does not hold exactly one line", ld.passwordFile.Path).At(ld.passwordFile.Place).WithHint("put only the password in it"))
	default:
		sasl.Password = credentials.NewSecret(text).At(ld.passwordFile.Place)
	}
}

// LacksPassword reports whether the mechanism needs a password that no setting gave.
func (c *Config) LacksPassword() bool {
	return slices.Contains(withPassword, c.Security.SASL.Mechanism) && !c.Security.SASL.Password.IsSet()
}

func (ld *loader) checkOAuth(o *credentials.OAuth) {
	if o.TokenURL != "" && o.TokenFile.Path != "" {
		switch {
		case ld.outranks(tokenURL, tokenFile):
			o.TokenFile = credentials.File{}
		case ld.outranks(tokenFile, tokenURL):
			o.TokenURL = ""
		default:
			ld.refuseBoth(tokenURL, tokenFile)
			return
		}
	}
	if u, err := url.Parse(o.TokenURL); err == nil && u.Scheme == "file" {
		o.TokenURL, o.TokenFile = "", credentials.File{Path: cmp.Or(u.Opaque, u.Host+u.Path), Place: ld.place(tokenURL)}
	}
	switch {
	case o.TokenFile.Path != "":
	case o.TokenURL == "":
		ld.refuse(usage("%s, but nothing says where tokens come from", ld.Describe(Mechanism)).WithHint("set %s or %s", tokenURL, tokenFile))
	case o.ClientID == "" || !o.ClientSecret.IsSet():
		ld.refuse(usage("%s needs client credentials", ld.place(tokenURL)).WithHint("set %s and %s", oauthClientID, oauthSecret))
	default:
		ld.checkTLS(&o.TLS, oauthPrefix, "the token endpoint")
		if u, err := url.Parse(o.TokenURL); err == nil && u.Scheme == "http" && !isLoopback(u.Hostname()) {
			ld.warn(usage("the client secret goes to %s unencrypted, because %s is an http:// URL", u.Host, ld.subject(tokenURL)).WithHint("give its https:// URL"))
		}
	}
}

func isLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}
