string uri
string resource_string
