import axios from 'axios';
import { dedupe } from 'submit-once/axios';
import { zhCN } from 'submit-once/messages/zh-CN';

export const api = axios.create();

export const client = dedupe(api, {
  messages: { ...zhCN, duplicate: '订单已提交，请勿重复点击。' },
});
